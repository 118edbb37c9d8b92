"""What the answers to some questions show."""


def references_found(ask, questions):
    return {q: {card.reference for result in ask(q).results for card in result.records} for q in questions}
