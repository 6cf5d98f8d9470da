// The Chinese Universal Proposition Bank, version 1.0.
(import '../lib/transition.libsonnet')(
  train='up-1.0/UP_Chinese/zh-up-train.conllu',
  dev='up-1.0/UP_Chinese/zh-up-dev.conllu',
) + { settings+: { language: 'zh' } }
