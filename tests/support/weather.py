"""Rules under which nearly every tile has timers of its own, so that each turn brings cells that never were before."""

LASTS = {"damp": 9, "gusty": 13, "hazy": 7, "flowering": 20}
WEATHER = "".join(
    f'state.{state} = {{ lasts = {turns} }}\nchange.{state} = {{ set = "{state}", chance = 0.1 }}\n'
    for state, turns in LASTS.items()
)
