"""The hardware codes of the keys whose meaning depends on the layout, with their names on a US keyboard."""

# Windows reports these scan codes, and X11 adds 8 to them.
_PC_ROWS = {2: "1234567890-+", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;", 44: "ZXCVBNM,./"}
PC_PLACES = {code: name for first, row in _PC_ROWS.items() for code, name in enumerate(row, first)}

# A Mac numbers its keys from 0 in this order. The spaces stand for other keys.
MAC_PLACES = {code: name for code, name in enumerate("ASDFHGZXCV BQWERYT123465+97-80]OU[IP LJ K; ,/NM.") if name != " "}
