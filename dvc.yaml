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
      "${data.path}", stages/normalize.py, src/onoma/batch.py, src/onoma/charmap.py,
      src/onoma/fields.py, src/onoma/files.py, src/onoma/models/__init__.py, src/onoma/project.py,
      src/onoma/tables, src/onoma/text.py, src/onoma/training/normalize.py,
      src/onoma/training/params.py, src/onoma/training/provenance.py, src/onoma/vectorizer.py]
    outs:
      - data/normalized.parquet
      - metrics/normalize.json: {cache: false}

  split:
    cmd: python stages/split.py
    params: [seed, split]
    deps: [
      data/normalized.parquet, stages/split.py, src/onoma/batch.py, src/onoma/charmap.py,
      src/onoma/files.py, src/onoma/models/__init__.py, src/onoma/text.py,
      src/onoma/training/normalize.py, src/onoma/training/params.py, src/onoma/training/split.py,
      src/onoma/vectorizer.py]
    outs:
      - data/split
      - metrics/split.json: {cache: false}

  enrich:
    cmd: python stages/enrich.py
    params: [seed, enrich]
    deps: [
      data/split, data/origins.csv, stages/enrich.py, src/onoma/batch.py, src/onoma/charmap.py,
      src/onoma/corpora/origins.py, src/onoma/files.py, src/onoma/models/__init__.py,
      src/onoma/models/_keyindex.py, src/onoma/models/ngram.py, src/onoma/text.py,
      src/onoma/training/cleaning.py, src/onoma/training/enrich.py, src/onoma/training/examples.py,
      src/onoma/training/features.py, src/onoma/training/linear.py, src/onoma/training/normalize.py,
      src/onoma/training/params.py, src/onoma/training/spellings.py, src/onoma/training/split.py,
      src/onoma/vectorizer.py]
    outs: [data/enriched.parquet]

  vectorize:
    cmd: python stages/vectorize.py
    params: [vectorize]
    deps: [
      data/enriched.parquet, stages/vectorize.py, src/onoma/batch.py, src/onoma/charmap.py,
      src/onoma/files.py, src/onoma/models/__init__.py, src/onoma/text.py,
      src/onoma/training/params.py, src/onoma/vectorizer.py]
    outs: [data/vectorizer.json]

  train:
    cmd: python stages/train.py
    params: [seed, train.device]
    deps: [
      data/settings.json, data/enriched.parquet, data/split, data/vectorizer.json, stages/train.py,
      src/onoma/batch.py, src/onoma/charmap.py, src/onoma/files.py, src/onoma/folder.py,
      src/onoma/models/__init__.py, src/onoma/models/_keyindex.py, src/onoma/models/_network.py,
      src/onoma/models/hybrid.py, src/onoma/models/ngram.py, src/onoma/project.py,
      src/onoma/text.py, src/onoma/training/examples.py, src/onoma/training/families.py,
      src/onoma/training/features.py, src/onoma/training/history.py,
      src/onoma/training/kneser_ney.py, src/onoma/training/lexicon.py, src/onoma/training/linear.py,
      src/onoma/training/loop.py, src/onoma/training/mixing.py, src/onoma/training/ngram_fit.py,
      src/onoma/training/normalize.py, src/onoma/training/params.py,
      src/onoma/training/provenance.py, src/onoma/training/records.py, src/onoma/training/split.py,
      src/onoma/vectorizer.py]
    outs:
      - data/trained
      - metrics/history.csv: {cache: false}

  calibrate:
    cmd: python stages/calibrate.py
    params: [seed, balance, calibrate]
    deps: [
      data/trained, data/settings.json, data/enriched.parquet, data/split, data/vectorizer.json,
      data/origins.csv, metrics/normalize.json, stages/calibrate.py, src/onoma/batch.py,
      src/onoma/calibration.py, src/onoma/charmap.py, src/onoma/classifier.py,
      src/onoma/corpora/origins.py, src/onoma/evaluation/metrics.py, src/onoma/fields.py,
      src/onoma/files.py, src/onoma/folder.py, src/onoma/fullnames.py, src/onoma/models/__init__.py,
      src/onoma/models/_keyindex.py, src/onoma/models/_network.py, src/onoma/models/ngram.py,
      src/onoma/plausibility.py, src/onoma/rules.py, src/onoma/project.py, src/onoma/text.py,
      src/onoma/training/calibrate.py, src/onoma/training/examples.py, src/onoma/training/mixing.py,
      src/onoma/training/normalize.py, src/onoma/training/params.py,
      src/onoma/training/provenance.py, src/onoma/training/records.py, src/onoma/training/split.py,
      src/onoma/vectorizer.py]
    outs: [data/model]

  evaluate:
    cmd: python stages/evaluate.py
    deps: [
      data/model, data/settings.json, data/split, metrics/history.csv, metrics/normalize.json,
      metrics/split.json, stages/evaluate.py, src/onoma/batch.py, src/onoma/calibration.py,
      src/onoma/charmap.py, src/onoma/classifier.py, src/onoma/evaluation/metrics.py,
      src/onoma/evaluation/plots.py, src/onoma/evaluation/report.py, src/onoma/fields.py,
      src/onoma/files.py, src/onoma/folder.py, src/onoma/fullnames.py, src/onoma/models/__init__.py,
      src/onoma/models/_keyindex.py, src/onoma/models/_network.py, src/onoma/models/ngram.py,
      src/onoma/plausibility.py, src/onoma/rules.py, src/onoma/project.py, src/onoma/text.py,
      src/onoma/training/normalize.py, src/onoma/training/params.py, src/onoma/training/split.py,
      src/onoma/vectorizer.py, src/onoma/evaluation/report.html, src/onoma/tables]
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
