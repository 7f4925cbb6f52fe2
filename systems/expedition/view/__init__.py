from systems import App


def build(app: App) -> None:
    pass
