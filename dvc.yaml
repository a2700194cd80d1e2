# Each stage lists its data first, then the code that it uses. A test holds the two lists together.
stages:
  configure:
    cmd: python stages/configure.py
    params: [model, models, train]
    deps: [stages/configure.py, src]
    outs: [data/settings.json]

  normalize:
    cmd: python stages/normalize.py
    params: [data, normalize]
    deps: [
      "${data.path}", stages/normalize.py, src/onoma/names/batch.py, src/onoma/names/charmap.py,
      src/onoma/answers/fields.py, src/onoma/files.py, src/onoma/models/__init__.py, src/onoma/project.py,
      src/onoma/tables, src/onoma/names/text.py, src/onoma/prepare/normalize.py,
      src/onoma/workflow/params.py, src/onoma/workflow/provenance.py, src/onoma/names/vectorizer.py]
    outs:
      - data/normalized.parquet
      - metrics/normalize.json: {cache: false}

  split:
    cmd: python stages/split.py
    params: [seed, split]
    deps: [
      data/normalized.parquet, stages/split.py, src/onoma/names/batch.py, src/onoma/names/charmap.py,
      src/onoma/files.py, src/onoma/models/__init__.py, src/onoma/names/text.py,
      src/onoma/prepare/normalize.py, src/onoma/workflow/params.py, src/onoma/prepare/split.py,
      src/onoma/names/vectorizer.py]
    outs:
      - data/split
      - metrics/split.json: {cache: false}

  enrich:
    cmd: python stages/enrich.py
    params: [seed, enrich]
    deps: [
      data/split, data/origins.csv, stages/enrich.py, src/onoma/names/batch.py, src/onoma/names/charmap.py,
      src/onoma/corpora/origins.py, src/onoma/files.py, src/onoma/models/__init__.py,
      src/onoma/names/keyindex.py, src/onoma/models/ngram.py, src/onoma/names/text.py,
      src/onoma/prepare/cleaning.py, src/onoma/prepare/enrich.py, src/onoma/training/examples.py,
      src/onoma/training/ngram/features.py, src/onoma/training/ngram/linear.py, src/onoma/prepare/normalize.py,
      src/onoma/workflow/params.py, src/onoma/prepare/spellings.py, src/onoma/prepare/split.py,
      src/onoma/names/vectorizer.py]
    outs: [data/enriched.parquet]

  vectorize:
    cmd: python stages/vectorize.py
    params: [vectorize]
    deps: [
      data/enriched.parquet, stages/vectorize.py, src/onoma/names/batch.py, src/onoma/names/charmap.py,
      src/onoma/files.py, src/onoma/models/__init__.py, src/onoma/names/text.py,
      src/onoma/workflow/params.py, src/onoma/names/vectorizer.py]
    outs: [data/vectorizer.json]

  train:
    cmd: python stages/train.py
    params: [seed, train.device]
    deps: [
      data/settings.json, data/enriched.parquet, data/split, data/vectorizer.json, stages/train.py,
      src/onoma/names/batch.py, src/onoma/names/charmap.py, src/onoma/files.py, src/onoma/answers/folder.py,
      src/onoma/models/__init__.py, src/onoma/names/keyindex.py, src/onoma/models/_network.py,
      src/onoma/models/hybrid.py, src/onoma/models/ngram.py, src/onoma/project.py,
      src/onoma/names/text.py, src/onoma/training/examples.py, src/onoma/training/families.py,
      src/onoma/training/ngram/features.py, src/onoma/training/history.py,
      src/onoma/training/ngram/kneser_ney.py, src/onoma/training/ngram/lexicon.py, src/onoma/training/ngram/linear.py,
      src/onoma/training/loop.py, src/onoma/training/mixing.py, src/onoma/training/ngram/fit.py,
      src/onoma/prepare/normalize.py, src/onoma/workflow/params.py,
      src/onoma/workflow/provenance.py, src/onoma/workflow/records.py, src/onoma/prepare/split.py,
      src/onoma/names/vectorizer.py]
    outs:
      - data/trained
      - metrics/history.csv: {cache: false}

  calibrate:
    cmd: python stages/calibrate.py
    params: [seed, balance, calibrate]
    deps: [
      data/trained, data/settings.json, data/enriched.parquet, data/split, data/vectorizer.json,
      data/origins.csv, metrics/normalize.json, stages/calibrate.py, src/onoma/names/batch.py,
      src/onoma/answers/calibration.py, src/onoma/names/charmap.py, src/onoma/answers/classifier.py,
      src/onoma/corpora/origins.py, src/onoma/evaluation/metrics.py, src/onoma/answers/fields.py,
      src/onoma/files.py, src/onoma/answers/folder.py, src/onoma/names/fullnames.py, src/onoma/models/__init__.py,
      src/onoma/names/keyindex.py, src/onoma/models/_network.py, src/onoma/models/ngram.py,
      src/onoma/answers/plausibility.py, src/onoma/answers/rules.py, src/onoma/project.py, src/onoma/names/text.py,
      src/onoma/training/calibrate.py, src/onoma/training/examples.py, src/onoma/training/mixing.py,
      src/onoma/prepare/normalize.py, src/onoma/workflow/params.py,
      src/onoma/workflow/provenance.py, src/onoma/workflow/records.py, src/onoma/prepare/split.py,
      src/onoma/names/vectorizer.py]
    outs: [data/model]

  evaluate:
    cmd: python stages/evaluate.py
    deps: [
      data/model, data/settings.json, data/split, metrics/history.csv, metrics/normalize.json,
      metrics/split.json, stages/evaluate.py, src/onoma/names/batch.py, src/onoma/answers/calibration.py,
      src/onoma/names/charmap.py, src/onoma/answers/classifier.py, src/onoma/evaluation/metrics.py,
      src/onoma/evaluation/plots.py, src/onoma/evaluation/report.py, src/onoma/answers/fields.py,
      src/onoma/files.py, src/onoma/answers/folder.py, src/onoma/names/fullnames.py, src/onoma/models/__init__.py,
      src/onoma/names/keyindex.py, src/onoma/models/_network.py, src/onoma/models/ngram.py,
      src/onoma/answers/plausibility.py, src/onoma/answers/rules.py, src/onoma/project.py, src/onoma/names/text.py,
      src/onoma/prepare/normalize.py, src/onoma/workflow/params.py, src/onoma/prepare/split.py,
      src/onoma/names/vectorizer.py, src/onoma/evaluation/report.html, src/onoma/tables]
    outs:
      - metrics/report.html
      - metrics/confusion.png
      - metrics/curves.png
      - metrics/by_label.csv: {cache: false}
      - metrics/confusion.csv: {cache: false}
    metrics:
      - metrics/val.json: {cache: false}
      - metrics/test.json: {cache: false}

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
      y: {metrics/history.csv: [train_accuracy, val_accuracy]}
      y_label: accuracy
  - metrics/confusion.csv:
      template: stages/confusion.vega.json
      x: predicted
      y: label
      title: Where each label's test names go
  - metrics/confusion.png
  - metrics/curves.png
