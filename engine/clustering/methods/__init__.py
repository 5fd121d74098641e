"""Every method. One that is listed here appears in the window, the command line and the tests."""

from ..method import Method, SearchedMethod
from .canopy import Canopy, CanopyKernelFCM
from .closure import Closure
from .dbscan import DBSCAN
from .fcm import FCM, KMeans
from .gg import GathGeva
from .gk import GustafsonKessel
from .graph import GraphFCM
from .kfcm import KernelFCM
from .medoids import Medoids
from .pcm import PCM, PFCM
from .robust import HFCM, NoiseFCM
from .weighted import WeightedFCM

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        FCM(),
        GathGeva(),
        WeightedFCM(),
        PCM(),
        PFCM(),
        KernelFCM(),
        HFCM(),
        CanopyKernelFCM(),
        GraphFCM(),
        GustafsonKessel(),
        NoiseFCM(),
        Medoids(),
        Closure(),
        KMeans(),
        DBSCAN(),
        Canopy(),
    )
}
SEARCHED = tuple(method for method in METHODS.values() if isinstance(method, SearchedMethod))
DEFAULT_METHOD = SEARCHED[0]  # it makes the classes, and stands in for a method that cannot serve
