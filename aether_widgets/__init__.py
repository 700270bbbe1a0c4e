from aether_widgets._engine.run import Run

__version__ = "1.0.0"
