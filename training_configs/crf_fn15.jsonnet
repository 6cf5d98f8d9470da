// The arbitrary-order CRF on FrameNet 1.5.
(import 'lib/crf.libsonnet')('framenet_v15')
