package io.klaimflow.cli.output;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** The results of tests as JUnit's XML, with a suite for each file. */
public final class JunitXml {
    private JunitXml() {}

    public static String of(List<TestResult> results) {
        StringBuilder xml = new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        xml.append("<testsuites").append(totals(results)).append(">\n");
        results.stream()
                .collect(Collectors.groupingBy(TestResult::file, LinkedHashMap::new, Collectors.toList()))
                .forEach((file, own) -> {
                    xml.append("  <testsuite")
                            .append(attribute("name", file))
                            .append(totals(own))
                            .append(">\n");
                    own.forEach(result -> xml.append(testCase(result)));
                    xml.append("  </testsuite>\n");
                });
        return xml.append("</testsuites>\n").toString();
    }

    private static String totals(List<TestResult> results) {
        return attribute("tests", results.size())
                + attribute(
                        "failures", results.stream().filter(TestResult::failed).count())
                + attribute("errors", 0)
                + time(results.stream().mapToLong(TestResult::millis).sum());
    }

    private static String testCase(TestResult result) {
        String tag = "    <testcase" + attribute("name", result.name()) + attribute("classname", result.file())
                + attribute("file", result.file()) + attribute("line", result.line()) + time(result.millis());
        String report = result.report();
        return report == null
                ? tag + "/>\n"
                : tag + ">\n      <failure"
                        + attribute("message", report.lines().findFirst().orElse("")) + ">"
                        + escape(Printable.lines(report)) + "</failure>\n    </testcase>\n";
    }

    private static String time(long millis) {
        return attribute("time", BigDecimal.valueOf(millis, 3));
    }

    private static String attribute(String name, Object value) {
        return " " + name + "=\"" + escape(Printable.line(value.toString())) + "\"";
    }

    /** XML has no way at all to write some characters. */
    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replaceAll("[\\p{Cs}\\x{FFFE}\\x{FFFF}]", "\uFFFD");
    }
}
