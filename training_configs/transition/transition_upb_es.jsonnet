// The Spanish Universal Proposition Bank, version 1.0.
(import '../lib/transition.libsonnet')(
  train='up-1.0/UP_Spanish/es-up-train.conllu',
  dev='up-1.0/UP_Spanish/es-up-dev.conllu',
) + { settings+: { language: 'es' } }
