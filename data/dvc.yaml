# The corpora. DVC builds one only when data.path points at it. They stay out of its cache,
# since `dvc exp apply` and `dvc pull` fail over a cached output that was never built.
stages:
  world:
    wdir: ..
    cmd: python stages/world.py
    deps: [stages/world.py, data/settings/world.json]
    outs: [data/raw/world.csv: {cache: false}]

  tutorial:
    wdir: ..
    cmd: python stages/tutorial.py
    deps: [stages/tutorial.py, data/settings/tutorial.json, data/tutorial.yaml]
    outs: [data/raw/tutorial.csv: {cache: false}]
