# The pipeline's table of contents. Each stage lists its data, then its script and the code that it runs.
stages:
  configure:
    cmd: python stages/configure.py
    params: [model, models, train]
    deps: [stages/configure.py, src]
    outs: [data/settings.json]  # changes only with the chosen family's settings and code

  extra:
    cmd: python stages/extra.py
    always_changed: true  # data.extra may be null, so it cannot be a dependency
    deps: [stages/extra.py, src/onoma/workflow, src/onoma/tables, src/onoma/names]
    outs: [data/extra.parquet]  # changes only with the rows

  normalize:
    cmd: python stages/normalize.py
    params: [data, normalize]
    deps: ["${data.path}", data/extra.parquet, data/origins.csv,
      stages/normalize.py, src/onoma/workflow, src/onoma/tables, src/onoma/prepare, src/onoma/corpora,
      src/onoma/answers, src/onoma/names]
    outs:
      - data/normalized.parquet
      - metrics/normalize.json: {cache: false}

  split:
    cmd: python stages/split.py
    params: [seed, split]
    deps: [data/normalized.parquet, stages/split.py, src/onoma/workflow, src/onoma/prepare]
    outs:
      - data/split
      - metrics/split.json: {cache: false}

  enrich:
    cmd: python stages/enrich.py
    params: [seed, enrich]
    deps: [data/split, data/origins.csv, data/countries.csv,
      stages/enrich.py, src/onoma/workflow, src/onoma/prepare, src/onoma/corpora,
      src/onoma/training, src/onoma/names]
    outs: [data/enriched.parquet, data/enriched_given.parquet]

  vectorize:
    cmd: python stages/vectorize.py
    params: [vectorize]
    deps: [data/enriched.parquet, stages/vectorize.py, src/onoma/workflow, src/onoma/names]
    outs: [data/vectorizer.json]

  train:
    cmd: python stages/train.py
    params: [seed, train.device]
    deps: [data/settings.json, data/enriched.parquet, data/split, data/vectorizer.json,
      stages/train.py, src/onoma/workflow, src/onoma/prepare/normalize.py, src/onoma/training,
      src/onoma/answers, src/onoma/names]
    outs:
      - data/trained
      - metrics/history.csv: {cache: false}

  train_given:
    cmd: python stages/train_given.py
    params: [seed, given]
    deps: [data/enriched.parquet, data/enriched_given.parquet,
      stages/train_given.py, src/onoma/workflow, src/onoma/training, src/onoma/answers,
      src/onoma/models/ngram.py, src/onoma/names]
    outs: [data/given]

  calibrate:
    cmd: python stages/calibrate.py
    params: [seed, balance, split, enrich, calibrate]
    deps: [data/trained, data/given, data/settings.json, data/enriched.parquet, data/split, data/vectorizer.json,
      data/origins.csv, data/countries.csv, metrics/normalize.json,
      stages/calibrate.py, src/onoma/workflow, src/onoma/prepare, src/onoma/training, src/onoma/corpora,
      src/onoma/answers, src/onoma/names]
    outs: [data/calibrated]

  evaluate:
    cmd: python stages/evaluate.py
    params: [refit]
    deps: [data/calibrated, data/split, metrics/history.csv, metrics/normalize.json, metrics/split.json,
      stages/evaluate.py, src/onoma/evaluation, src/onoma/corpora, src/onoma/answers, src/onoma/names]
    outs:
      - metrics/report.html
      - metrics/confusion.png
      - metrics/curves.png
      - metrics/val.json: {cache: false}
      - metrics/test.json: {cache: false}
      - metrics/by_label.csv: {cache: false}
      - metrics/confusion.csv: {cache: false}
    metrics:
      - metrics/headline/val.json: {cache: false}
      - metrics/headline/test.json: {cache: false}

  refit:
    cmd: python stages/refit.py
    params: [refit, seed, enrich, vectorize, given]
    deps: [data/calibrated, data/settings.json, data/normalized.parquet, data/split, data/origins.csv, data/countries.csv,
      stages/refit.py, src/onoma/workflow, src/onoma/prepare, src/onoma/training, src/onoma/corpora,
      src/onoma/evaluation, src/onoma/answers, src/onoma/names]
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
