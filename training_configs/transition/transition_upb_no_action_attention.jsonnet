// Table 2: no attention over earlier action distributions.
(import '../transition_upb.jsonnet') + { model+: { scorer+: { action_attention: false } } }
