import torch
from allennlp.data import Vocabulary

from fsrl_plugins.modules.transition_parser.character_cnn import CharacterCnn


def test_it_equals_a_convolution_over_each_word_alone():
    cnn = CharacterCnn(Vocabulary(tokens_to_add={"token_characters": list("abcdef")}), 4, 5)
    characters = torch.tensor([[[2, 3, 4, 5], [6, 0, 0, 0]], [[7, 2, 0, 0], [0, 0, 0, 0]]])
    kernel = cnn.filters.weight.view(5, 3, 4).mT
    for output, word in zip(
        cnn(characters).flatten(0, 1)[:3], characters.flatten(0, 1), strict=False
    ):
        embedded = cnn.embedding(word[word > 0]).T
        convolved = torch.nn.functional.conv1d(embedded, kernel, cnn.filters.bias, padding=1)
        torch.testing.assert_close(output, convolved.relu().amax(1))
