# The corpora. DVC builds one only when data.path points at it. They stay out of its cache,
# since `dvc exp apply` and `dvc pull` fail over a cached output that was never built.
stages:
  world:
    wdir: ..
    cmd: python stages/world.py
    deps: [data/sources.csv, data/origins.csv, data/countries.csv, data/surnames.csv,
      stages/world.py, src/onoma/corpora, src/onoma/names]
    outs: [data/raw/world.csv: {cache: false}]

  tutorial:
    wdir: ..
    cmd: python stages/tutorial.py
    deps: [data/tutorial.yaml, stages/tutorial.py, src/onoma/corpora/tutorial.py]
    outs: [data/raw/tutorial.csv: {cache: false}]
