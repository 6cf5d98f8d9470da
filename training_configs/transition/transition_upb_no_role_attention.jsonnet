// Table 2: no attention over earlier role distributions.
(import '../transition_upb.jsonnet') + { model+: { scorer+: { role_attention: false } } }
