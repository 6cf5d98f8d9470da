// The same on OntoNotes 5.0, in the folders of the CoNLL-2012 split.
(import 'lib/propbank.libsonnet')(
  'conll-formatted-ontonotes-5.0/data/train', 'conll-formatted-ontonotes-5.0/data/development'
) + {
  // It has six times the sentences.
  data_loader+: { batch_sampler+: { batch_size: 64, max_tokens: 1024 } },
}
