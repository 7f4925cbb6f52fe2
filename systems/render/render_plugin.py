"""The plugin "render", which adds the systems that draw and play sounds."""

from components.ui.view_state import Notices, Tweens
from systems import App
from systems.render.animations import AnimationSystem, FloatingTextSystem, animation_shapes
from systems.render.change_system import ChangeSystem
from systems.render.labels import PendingLabels
from systems.render.overlay_system import OverlaySystem
from systems.render.panel_system import NoticeSystem, PanelSystem, notices_panel, problems_panel
from systems.render.render_system import RenderSystem, hover_outline
from systems.render.speaker import SoundSystem
from systems.render.tween_system import TweenSystem
from systems.view.presentation import Animations


def build(app: App) -> None:
    for resource_class in (Animations, Tweens, Notices, PendingLabels):
        app.add_resource(resource_class(), saved=False)
    app.add_system(ChangeSystem(), "render")
    app.add_system(NoticeSystem(), "render")
    app.add_system(TweenSystem(), "render")
    app.add_system(AnimationSystem(), "render", before="OverlaySystem")
    app.add_system(FloatingTextSystem(), "render", after="AnimationSystem")
    app.add_system(RenderSystem(), "render")
    app.add_system(OverlaySystem(), "render", after=["RenderSystem", "TweenSystem"])
    app.add_system(PanelSystem(), "render", after="OverlaySystem")
    app.add_system(SoundSystem(), "render", after="PanelSystem")
    app.add_overlay(hover_outline)
    app.add_overlay(animation_shapes)
    app.add_panel(notices_panel)
    app.add_panel(problems_panel)
