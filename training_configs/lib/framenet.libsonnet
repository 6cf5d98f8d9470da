// The data paths of a FrameNet experiment.
local common = import 'common.libsonnet';

// The release that a data path lies in, or null.
local release_of(path) =
  local parts = if path == null then [''] else std.split(path, '#');
  local folders = if path == null then [] else std.findSubstr('/fulltext/', path);
  if std.length(parts) > 1 && std.member(['train', 'dev', 'test', 'exemplars'], parts[std.length(parts) - 1])
  then std.join('#', parts[:std.length(parts) - 1])
  else if folders != [] then path[:folders[std.length(folders) - 1]];

function(default_release, split='train') {
  local named = std.prune([release_of(common.env(name)) for name in ['FSRL_TRAIN', 'FSRL_DEV']]),
  release: common.env('FSRL_LEXICON', (named + [default_release])[0]),
  train: common.env('FSRL_TRAIN', self.release + '#' + split),
  // A lexicon file has no sentences.
  dev: common.env('FSRL_DEV', if !std.endsWith(self.release, '.json') then self.release + '#dev'),
}
