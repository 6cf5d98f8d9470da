// The one-pass parser on FrameNet 1.7: raw text in, and targets, frames and roles out.
(import 'lib/frame_parser.libsonnet')('framenet_v17')
