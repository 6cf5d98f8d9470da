// The one-pass parser on PropBank's span labels for the English Web Treebank.
(import 'lib/propbank.libsonnet')('propbank/ewt.train.gold_conll', 'propbank/ewt.dev.gold_conll')
