# The corpora. DVC builds one only when data.path points at it. They stay out of its cache,
# since `dvc exp apply` and `dvc pull` fail over a cached output that was never built.
stages:
  world:
    wdir: ..
    cmd: python stages/world.py
    deps: [
      data/origins.csv, stages/world.py, src/onoma/names/charmap.py, src/onoma/corpora/lists.py,
      src/onoma/corpora/origins.py, src/onoma/corpora/people.py, src/onoma/corpora/wheels.py,
      src/onoma/corpora/world.py, src/onoma/files.py, src/onoma/names/fullnames.py, src/onoma/project.py,
      src/onoma/names/text.py]
    outs: [data/raw/world.csv: {cache: false}]

  tutorial:
    wdir: ..
    cmd: python stages/tutorial.py
    deps: [
      data/tutorial.yaml, stages/tutorial.py, src/onoma/corpora/tutorial.py, src/onoma/files.py,
      src/onoma/project.py]
    outs: [data/raw/tutorial.csv: {cache: false}]
