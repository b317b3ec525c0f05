# Prometheus rules for the metrics of `klaim console`. Name this file under rule_files.
groups:
  - name: klaimflow
    rules:
      - alert: KlaimStoreDown
        expr: klaim_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The store at {{ $labels.site }} does not answer."}
      - alert: KlaimStoppedWithWork
        expr: klaim_stopped == 1 and klaim_has_work == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.program }} is not running, and has work to do."}
      - alert: KlaimStalled
        expr: klaim_stalled_seconds > 120 and klaim_stopped == 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.program }} runs, and its work does not move."}
      - alert: KlaimServiceDown
        expr: klaim_service_down == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.service }} answers no call of {{ $labels.program }}. See klaim calls."}
      - alert: KlaimUnmatchedTuples
        expr: klaim_space_unmatched_tuples > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.space }} has {{ $value }} tuples that no program can match. See klaim get."}
      - alert: KlaimKeysBlocked
        expr: klaim_blocked_keys > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Dead letters block {{ $value }} keys of {{ $labels.program }}. See klaim dead list."}
