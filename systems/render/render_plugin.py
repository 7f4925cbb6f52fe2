from components.ui.view_state import Glides
from systems import App
from systems.render.animations import AnimationSystem
from systems.render.floating_text import FloatingTextSystem
from systems.render.markers import GlideSystem
from systems.render.overlay_system import OverlaySystem
from systems.render.panel_system import PanelSystem
from systems.render.render_system import RenderSystem
from systems.render.speaker import SoundSystem
from systems.render.tags import TagsToPlace


def build(app: App) -> None:
    app.add_resource(Glides())
    app.add_resource(TagsToPlace(), saved=False)
    app.add_system(GlideSystem(), "render")
    app.add_system(animations := AnimationSystem(), "render", before="OverlaySystem")
    app.add_overlay(animations.shapes)
    app.add_system(FloatingTextSystem(), "render", after="AnimationSystem")
    app.add_system(RenderSystem(), "render")
    app.add_system(OverlaySystem(), "render", after=["RenderSystem", "GlideSystem"])
    app.add_system(PanelSystem(), "render", after="OverlaySystem")
    app.add_system(SoundSystem(), "render", after="PanelSystem")
