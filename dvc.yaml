# The pipeline's table of contents. Each stage reads its script, its data, and its file in
# data/settings, which changes only with the params and the code that the stage uses.
stages:
  configure:
    cmd: python stages/configure.py
    always_changed: true  # since DVC cannot see the installed onoma
    deps: [stages/configure.py, params.yaml, src]
    outs: [data/settings]

  normalize:
    cmd: python stages/normalize.py
    deps: [stages/normalize.py, data/settings/normalize.json, "${data.path}"]
    outs: [data/normalized.parquet, metrics/normalize.json]

  split:
    cmd: python stages/split.py
    deps: [stages/split.py, data/settings/split.json, data/normalized.parquet]
    outs: [data/split, metrics/split.json]

  enrich:
    cmd: python stages/enrich.py
    deps: [stages/enrich.py, data/settings/enrich.json, data/split]
    outs: [data/enriched.parquet, data/enriched_given.parquet]

  vectorize:
    cmd: python stages/vectorize.py
    deps: [stages/vectorize.py, data/settings/vectorize.json, data/enriched.parquet]
    outs: [data/vectorizer.json]

  train:
    cmd: python stages/train.py
    deps: [stages/train.py, data/settings/train.json, data/enriched.parquet, data/split, data/vectorizer.json]
    outs: [data/trained, metrics/history.csv]

  train_given:
    cmd: python stages/train_given.py
    deps: [stages/train_given.py, data/settings/train_given.json, data/enriched.parquet, data/enriched_given.parquet]
    outs: [data/given]

  count:
    cmd: python stages/count.py
    deps: [stages/count.py, data/settings/count.json, data/enriched.parquet, data/split]
    outs: [data/counts]

  calibrate:
    cmd: python stages/calibrate.py
    deps: [stages/calibrate.py, data/settings/calibrate.json, data/trained, data/given, data/counts,
      data/split, data/vectorizer.json, metrics/normalize.json]
    outs: [data/calibrated]

  evaluate:
    cmd: python stages/evaluate.py
    deps: [stages/evaluate.py, data/settings/evaluate.json, data/calibrated, data/split,
      metrics/history.csv, metrics/normalize.json, metrics/split.json]
    outs:
      - metrics/report.html
      - metrics/confusion.png
      - metrics/curves.png
      - metrics/for_model.json
      - metrics/val.json: {cache: false}
      - metrics/test.json: {cache: false}
      - metrics/by_label.csv: {cache: false}
      - metrics/confusion.csv: {cache: false}
    metrics:
      - metrics/headline/val.json: {cache: false}
      - metrics/headline/test.json: {cache: false}

  all_rows:
    cmd: python stages/all_rows.py
    deps: [stages/all_rows.py, data/settings/all_rows.json, data/normalized.parquet, data/counts]
    outs: [data/all_rows]

  refit:
    cmd: python stages/refit.py
    deps: [stages/refit.py, data/settings/refit.json, data/calibrated, data/all_rows, metrics/for_model.json]
    outs: [data/model]

  track:
    cmd: python stages/track.py
    always_changed: true
    deps: [data/model, metrics/test.json, metrics/val.json, metrics/report.html]

plots:
  - loss:
      x: epoch
      y: {metrics/history.csv: [train_loss, val_loss]}
      y_label: loss
  - accuracy:
      x: epoch
      y: {metrics/history.csv: [train_weighted_accuracy, val_weighted_accuracy]}
      y_label: accuracy
  - metrics/confusion.csv:
      template: stages/confusion.vega.json
      x: predicted
      y: label
      title: Where each label's test names go
  - metrics/confusion.png
  - metrics/curves.png
