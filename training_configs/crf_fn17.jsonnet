// The arbitrary-order CRF on FrameNet 1.7.
(import 'lib/crf.libsonnet')('framenet_v17')
