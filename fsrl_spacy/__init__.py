"""
The spaCy component "fsrl". Every spaCy program imports this entry point, so it lies outside
fsrl_plugins, and neither loads nor changes anything until the component is added.
"""

from fsrl_spacy.component import FrameComponent
from fsrl_spacy.extension import frames_of, register_extension

__all__ = ["FrameComponent", "frames_of", "register_extension"]
