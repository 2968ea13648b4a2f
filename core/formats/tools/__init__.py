"""Annotation tools' exports: spans with relations, by one annotator or several."""
