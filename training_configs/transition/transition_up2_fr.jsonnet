// The French Sequoia treebank of the Universal Proposition Banks, version 2.0.
local pair(split) =
  'up-2.0/UP_French-Sequoia/fr_sequoia-up-%s.conllup' % split
  + '#up-2.0/UD_French-Sequoia-r2.9/fr_sequoia-ud-%s.conllu' % split;

(import '../lib/transition.libsonnet')(pair('train'), pair('dev')) + { settings+: { language: 'fr' } }
