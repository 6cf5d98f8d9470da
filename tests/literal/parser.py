"""The transition parser as Fei et al. tell it: one sentence, one step at a time, real stacks."""

import torch
from torch.nn.functional import cross_entropy

from fsrl_plugins.transitions import Action, Order, State, Step
from tests.literal.tree_lstm import literal_tree_lstm

ARCS = (Action.LEFT_ARC, Action.RIGHT_ARC)


class Stack:
    """A Stack-LSTM (Dyer et al., 2015): a push takes one LSTM step, and a pop takes one back."""

    def __init__(self, stack_lstm, vectors):
        self.lstm, self.vectors, self.items = stack_lstm.lstm, vectors, []
        zeros = vectors.new_zeros(1, self.lstm.hidden_size)
        self.states = [[(zeros, zeros)] * self.lstm.num_layers]

    def push(self, item):
        inputs, layers = self.vectors[item][None], []
        for state, weights in zip(self.states[-1], self.lstm.all_weights, strict=True):
            layers.append(torch.lstm_cell(inputs, state, *weights))
            inputs = layers[-1][0]
        self.items.append(item)
        self.states.append(layers)

    def pop(self):
        self.states.pop()
        return self.items.pop()

    def empty_into(self, other):
        while self.items:
            other.push(self.pop())

    @property
    def summary(self):
        return self.states[-1][-1][0][0]


def bilstm(module, words):
    for rightward, leftward in zip(module.rightward, module.leftward, strict=True):
        words = torch.cat([rightward.lstm(words)[0], leftward.lstm(words.flip(0))[0].flip(0)], -1)
    return words


def encode(encoder, tokens, heads):
    """`tokens` is a batch of one sentence."""
    words = encoder.embedder(tokens)[0]
    if encoder.tree is not None:
        words = torch.cat([words, literal_tree_lstm(encoder.tree, words, heads)], dim=-1)
    return bilstm(encoder.lstm, words)


def link(heads, predicate, candidate):
    """The path's steps up from the predicate and down to the candidate, and the side."""

    def chain(word):
        return [word] if heads[word] == 0 else [word, *chain(heads[word] - 1)]

    path = 16
    if heads is not None:
        ups, downs = chain(predicate)[:4], chain(candidate)[:4]
        path = next((4 * ups.index(w) + downs.index(w) for w in ups if w in downs), path)
    return 2 * path + (candidate < predicate)


class LiteralParser:
    """Parses one sentence with a `TransitionScorer`'s weights, without dropout."""

    def __init__(self, scorer, encoded, heads):
        self.scorer, self.heads = scorer, heads if scorer.tree_paths else None
        network = scorer.states
        self.words = network.to_state(encoded)
        self.buffer = bilstm(network.buffer, self.words)
        self.predicates = bilstm(network.predicate, self.words)
        self.state = State(len(encoded), scorer.order)
        self.stacks = {name: Stack(lstm, self.words) for name, lstm in network.stacks.items()}
        self.history = Stack(network.history, network.actions.weight)
        self.memory = {scorer.action_head: [], scorer.role_head: []}
        for word in self.state.right:
            self.stacks["outer_right"].push(word)

    def parts(self):
        """Eq. 1. What is null is left out, which is to say zero."""
        state = self.state
        parts = {name: stack.summary for name, stack in self.stacks.items()}
        parts |= {"history": self.history.summary, "buffer": self.buffer[state.buffer.start]}
        if state.candidate is not None:
            sigma, _ = self.sigma_and_alpha(
                "left" if state.candidate < state.predicate else "right"
            )
            parts["predicate"] = self.predicates[state.predicate]
            parts["candidate"] = self.words[sigma.items[-1]]
            which = link(self.heads, state.predicate, state.candidate)
            parts["link"] = self.scorer.states.links.weight[which]
        return parts

    def logits(self, head, parts):
        first = sum(head.first[name](part) for name, part in parts.items())
        hidden, query = first[: head.hidden_dim], first[head.hidden_dim :]
        if self.memory[head]:
            attention, memory = head.high_order, torch.stack(self.memory[head])
            weights = attention.to_scalar((query + attention.key(memory)).tanh()).softmax(0)
            hidden = hidden + attention.recall((weights * memory).sum(0))
        return head.output(hidden)

    def run(self, choose):
        """For each decision: the action, the state, its log-probability and any role logits."""
        while legal := self.state.legal_actions():
            if legal == (Action.SHIFT,):
                self.apply(choose(legal, None))
                continue
            parts = self.parts()
            log_probs = self.logits(self.scorer.action_head, parts)[list(legal)].log_softmax(0)
            action = choose(legal, log_probs)
            roles = self.logits(self.scorer.role_head, parts) if action in ARCS else None
            yield action, parts, log_probs[legal.index(action)], roles
            for head, memory in self.memory.items():
                if action in ARCS and head.high_order is not None:
                    memory.append(head.high_order.pair_logits(parts).softmax(0))
            self.apply(action)

    def sigma_and_alpha(self, side):
        far_first = {"left": Order.LEFT_TO_RIGHT, "right": Order.RIGHT_TO_LEFT}[side]
        outer, inner = self.stacks[f"outer_{side}"], self.stacks[f"inner_{side}"]
        return (inner, outer) if self.state.order is far_first else (outer, inner)

    def apply(self, action):
        state, stacks = self.state, self.stacks
        if action is Action.PRD_GEN:
            for side in ("left", "right"):
                sigma, alpha = self.sigma_and_alpha(side)
                alpha.empty_into(sigma)
        elif action in (Action.NO_PRD, Action.SHIFT):
            for side in ("left", "right"):
                stacks[f"inner_{side}"].empty_into(stacks[f"outer_{side}"])
            stacks["outer_left"].push(state.buffer.start)
            if stacks["outer_right"].items:
                stacks["outer_right"].pop()
        else:
            sigma, alpha = self.sigma_and_alpha(
                "left" if state.candidate < state.predicate else "right"
            )
            alpha.push(sigma.pop())
        self.history.push(action)
        state.apply(Step(action))

    def decode(self, actions=None):
        """The score, predicates and (predicate, word, role) arcs of `actions`, or of greedy's."""
        given = None if actions is None else iter(actions)

        def choose(legal, log_probs):
            if given is not None:
                return next(given)
            return legal[0 if log_probs is None else log_probs.argmax()]

        score, arcs = 0.0, []
        for _, _, log_prob, roles in self.run(choose):
            score += log_prob.item()
            if roles is not None:
                arcs.append((self.state.predicate, self.state.candidate, roles.argmax().item()))
        return score, [each.predicate for each in self.state.propositions], arcs

    def loss(self, actions, roles):
        """The sum of `TransitionScorer`'s losses. `roles` has an id for each step."""
        given, total = map(Action, actions), 0
        action_memory, role_memory = (head.high_order for head in self.memory)
        for action, parts, log_prob, role_logits in self.run(lambda *_: next(given)):
            total = total - log_prob
            if "candidate" in parts and action_memory is not None:
                total = total + cross_entropy(
                    action_memory.pair_logits(parts), torch.tensor(action)
                )
            if role_logits is not None and (role := roles[len(self.history.items)]) >= 0:
                total = total + cross_entropy(role_logits, torch.tensor(role))
                if role_memory is not None:
                    total = total + cross_entropy(
                        role_memory.pair_logits(parts), torch.tensor(role)
                    )
        return total
