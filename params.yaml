# The pipeline's settings; docs/pipeline.md explains each one. Any that is left out takes its default.
model: ngram  # ngram, transfer, mlp, cnn, rnn, gru, or your own in src/families
seed: 1337
balance: 0.5  # 0 keeps the training data's label mix; 1 makes all labels equally likely
refit: true  # fit data/model again on the held-out rows too, where the family allows

data:
  path: data/raw/world.csv  # or data/raw/tutorial.csv, or your own file or folder
  extra: null  # a file or folder of your own rows, added on top of those
  name_column: null  # these six are needed only where the file leaves them unclear
  label_column: null
  encoding: null
  delimiter: null
  sheet: null
  header: null
  quoting: null  # false where a quotation mark is a character like any other
  full_name: null  # true takes full names apart; false learns each name whole
  na_values: [NA, N/A, '#N/A', 'NULL', 'null', NaN, nan, None, Unknown, UNKNOWN]

normalize:
  label_map: {}  # as {Scottish: English, Other: null}; null drops a label

split:
  val: 0.15
  test: 0.15
  bearers: 0.03  # of the training names' bearers, for each of val and test

enrich:
  clean_labels: world  # world (that corpus only), always or never
  keep_label: 0.2
  add_spellings: true  # the world corpus only

vectorize:
  keep_accents: true
  max_characters: 200

train:  # for the networks; a family's own block may override any but the first two
  device: auto  # auto, cpu or cuda
  recipe: tuned  # tuned, or published for the tutorials' own settings
  optimizer: adam
  weight_decay: 0.05
  schedule: one-cycle  # one-cycle, plateau or constant
  patience: 5
  class_weights: 0.25  # the loss is weighted by 1 / label frequency to this power
  character_dropout: 0.04
  max_rows_per_epoch: 100000  # met by capping the rows drawn from the largest labels
  tuned_rows: 20000  # on more rows than this, dropout and weight decay shrink and batches grow
  draws_per_label: 0  # above 0, an epoch draws exactly this many from every label

given:  # the model of given names, where the data has a `given` column; as models.ngram
  epochs: 4
  learning_rate: 0.15
  dropout: 0.2
  discount: 0.9
  max_features: 25000
  max_lexicon: 150000

calibrate:
  precision: null  # how often the status ok is right; null is 0.95 on the world corpus, and else 0.8

track:
  experiment: onoma
  upload_names: false

models:
  ngram:
    epochs: 5
    learning_rate: 0.15
    dropout: 0.2
    discount: 0.9
    max_features: 140000
    max_lexicon: 460000
  transfer:  # an ngram of your rows, and a regression on the shipped model's scores
    epochs: 5
    learning_rate: 0.15
    dropout: 0.2
    discount: 0.9
    max_features: 140000
    max_lexicon: 460000
    penalty: 0.5  # on the regression's squared weights
  mlp:
    hidden: 192
    dropout: 0.0
    epochs: 10
    batch_size: 256
    learning_rate: 0.02
    character_dropout: 0
    published: {hidden: 300, epochs: 100, batch_size: 128, learning_rate: 0.001,
      weight_decay: 0, schedule: plateau, class_weights: 1}
  cnn:
    channels: 96
    strides: [1, 2, 2, 1]
    dropout: 0.1
    epochs: 8
    batch_size: 128
    learning_rate: 0.005
    published: {channels: 256, dropout: 0, epochs: 100, learning_rate: 0.001,
      weight_decay: 0, character_dropout: 0, schedule: plateau, class_weights: 1}
  rnn:
    hidden: 128
    activation: relu
    dropout: 0.1
    epochs: 16
    batch_size: 128
    learning_rate: 0.005
    published: {activation: none, dropout: 0, epochs: 20, patience: 20, draws_per_label: 278,
      batch_size: 1, optimizer: sgd, weight_decay: 0, character_dropout: 0, schedule: constant,
      class_weights: 0}
  gru:
    embedding: 64
    hidden: 128
    layers: 1
    dropout: 0.5
    epochs: 12
    batch_size: 128
    learning_rate: 0.009
    class_weights: 0
    published: {embedding: 100, hidden: 100, layers: 2, dropout: 0, epochs: 20, patience: 20,
      batch_size: 256, learning_rate: 0.001, weight_decay: 0, character_dropout: 0,
      schedule: constant}
