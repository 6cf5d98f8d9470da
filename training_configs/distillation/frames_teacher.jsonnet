// The teacher of frames: the full text, from the archive that frames_teacher_pretrain made.
(import 'frames_teacher_pretrain.jsonnet') + {
  encoder_learning_rate:: 1.5e-5,
  train_data_path: super.train_data_path.mixed_in,
  model: { type: 'from_archive', archive_file: 'runs/frames_teacher_pretrain/model.tar.gz' },
  data_loader+: { batch_sampler+: { batch_size: 48, max_tokens: 1024 } },
  trainer+: { num_epochs: 5, optimizer+: { lr: 3e-4 } },
}
