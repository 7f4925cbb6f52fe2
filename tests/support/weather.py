"""A mod that gives nearly every tile timers of its own, so that each turn makes new combinations of states."""

LASTS = {"damp": 9, "gusty": 13, "hazy": 7, "flowering": 20}
WEATHER = "".join(
    f'state.{state} = {{ lasts = {turns} }}\nchange.{state} = {{ set = "{state}", chance = 0.1 }}\n'
    for state, turns in LASTS.items()
)
