"""The fields' options, but for those that their steps of the preparation bring."""

from .water.options import WATER_OPTIONS

FIELD_OPTIONS = (*WATER_OPTIONS,)
