// The Finnish Universal Proposition Bank, version 1.0.
(import '../lib/transition.libsonnet')(
  train='up-1.0/UP_Finnish/fi-up-train.conllu',
  dev='up-1.0/UP_Finnish/fi-up-dev.conllu',
) + { settings+: { language: 'fi' } }
