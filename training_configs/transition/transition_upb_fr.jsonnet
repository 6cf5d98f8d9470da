// The French Universal Proposition Bank, version 1.0.
(import '../lib/transition.libsonnet')(
  train='up-1.0/UP_French/fr-up-train.conllu',
  dev='up-1.0/UP_French/fr-up-dev.conllu',
) + { settings+: { language: 'fr' } }
