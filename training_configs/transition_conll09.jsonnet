// The high-order transition parser on English CoNLL-2009.
(import 'lib/transition.libsonnet')(
  train='conll2009/CoNLL2009-ST-English-train.txt',
  dev='conll2009/CoNLL2009-ST-English-development.txt',
) + { settings+: { tags: ['tags'] } }
