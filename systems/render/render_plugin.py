from components.ui.view_state import Notices, Tweens
from systems import App
from systems.render.animations import AnimationSystem, animation_shapes
from systems.render.floating_text import FloatingTextSystem
from systems.render.markers import GlideSystem
from systems.render.notices import NoticeSystem, notices, problems
from systems.render.overlay_system import OverlaySystem
from systems.render.panel_system import PanelSystem
from systems.render.render_system import RenderSystem, hover_outline
from systems.render.speaker import SoundSystem
from systems.render.tags import TagsToPlace
from systems.view.notifications import Animations


def build(app: App) -> None:
    for kind in (Animations, Tweens, Notices, TagsToPlace):
        app.add_resource(kind(), saved=False)
    app.add_system(NoticeSystem(), "render")
    app.add_system(GlideSystem(), "render")
    app.add_system(AnimationSystem(), "render", before="OverlaySystem")
    app.add_system(FloatingTextSystem(), "render", after="AnimationSystem")
    app.add_system(RenderSystem(), "render")
    app.add_system(OverlaySystem(), "render", after=["RenderSystem", "GlideSystem"])
    app.add_system(PanelSystem(), "render", after="OverlaySystem")
    app.add_system(SoundSystem(), "render", after="PanelSystem")
    app.add_overlay(hover_outline)
    app.add_overlay(animation_shapes)
    app.add_panel(notices)
    app.add_panel(problems)
