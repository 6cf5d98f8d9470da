// The Portuguese Universal Proposition Bank, version 1.0.
(import '../lib/transition.libsonnet')(
  train='up-1.0/UP_Portuguese-Bosque/pt_bosque-up-train.conllu',
  dev='up-1.0/UP_Portuguese-Bosque/pt_bosque-up-dev.conllu',
) + { settings+: { language: 'pt' } }
