// Table 6: XLNet.
(import '../transition_upb.jsonnet') + {
  settings+: { default_encoder: 'xlnet/xlnet-base-cased' },
}
