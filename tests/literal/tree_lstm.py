"""The TreeLSTM by recursion, one word at a time, on a `TreeLstm`'s weights."""

import torch


def literal_tree_lstm(module, words, heads):
    """(words, input) -> (words, 2 * hidden)"""
    size = module.hidden_dim
    up, down = {}, {}

    def children(word):
        return [child for child, head in enumerate(heads) if head == word + 1]

    def upward(word):
        for child in children(word):
            upward(child)
        below = [up[child] for child in children(word)]
        own = module.from_word(words[word])[: 4 * size]
        total = sum((hidden for hidden, _ in below), torch.zeros(size).to(words))
        i, o, u = (own[: 3 * size] + module.from_children(total)).chunk(3)
        cell = i.sigmoid() * u.tanh()
        for hidden, child_cell in below:
            cell = cell + (own[3 * size :] + module.forget_child(hidden)).sigmoid() * child_cell
        up[word] = o.sigmoid() * cell.tanh(), cell

    def downward(word, hidden, cell):
        i, o, u, f = (module.from_word(words[word])[4 * size :] + module.from_head(hidden)).chunk(4)
        cell = i.sigmoid() * u.tanh() + f.sigmoid() * cell
        down[word] = o.sigmoid() * cell.tanh()
        for child in children(word):
            downward(child, down[word], cell)

    for root in children(-1):
        upward(root)
        downward(root, torch.zeros(size).to(words), torch.zeros(size).to(words))
    return torch.stack([torch.cat([up[word][0], down[word]]) for word in range(len(heads))])
