// No high-order attention.
(import '../transition_upb.jsonnet') + {
  model+: { scorer+: { action_attention: false, role_attention: false } },
}
