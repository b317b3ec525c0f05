package io.klaimflow.api.internal;

import io.klaimflow.api.Service;
import io.klaimflow.connectors.CallThreads;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Connector;
import io.klaimflow.runtime.site.ServiceSettings;
import io.klaimflow.runtime.site.SiteSettings;
import java.lang.reflect.InvocationTargetException;
import java.util.List;

/** Makes the services at {@code java:CLASS}. */
public final class JavaConnector implements Connector.ToService {
    private static final String PREFIX = "java:";

    @Override
    public List<String> prefixes() {
        return List.of(PREFIX);
    }

    @Override
    public List<String> keys() {
        return ServiceSettings.KEYS;
    }

    @Override
    public JavaService service(SiteSettings site, ClassLoader classes) {
        String name = site.url().substring(PREFIX.length());
        if (!name.matches("\\p{javaJavaIdentifierStart}[\\p{javaJavaIdentifierPart}.]*")) {
            throw site.wrong(SiteSettings.URL, "must name a class, as in java:com.example.Billing");
        }
        return new JavaService(PREFIX + name, site, classes, () -> instantiate(name, site.locality(), classes));
    }

    private static Service instantiate(String name, String locality, ClassLoader classes) {
        String subject = "the class " + name + " of the site " + locality;
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        // Libraries that the class sets up look there for their parts.
        thread.setContextClassLoader(classes);
        try {
            Class<?> type = Class.forName(name, false, classes);
            if (!Service.class.isAssignableFrom(type)) {
                throw new Refusal(subject + " does not implement " + Service.class.getName());
            }
            return type.asSubclass(Service.class).getConstructor().newInstance();
        } catch (ClassNotFoundException e) {
            throw new Refusal(subject + " is not found; give its jar or folder with --classpath");
        } catch (InvocationTargetException | ExceptionInInitializerError e) {
            throw new Refusal(subject + " failed to start: " + CallThreads.cause(String.valueOf(e.getCause())));
        } catch (ReflectiveOperationException e) {
            throw new Refusal(
                    subject + " must be public and not abstract, with a public constructor without parameters");
        } catch (LinkageError e) {
            throw new Refusal(subject + " cannot be loaded: " + CallThreads.cause(e.toString()));
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
