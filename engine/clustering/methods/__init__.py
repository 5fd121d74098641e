"""Every method. One that is listed here appears in the window, the command line and the tests."""

from ..method import Method
from .canopy import CANOPY
from .ckfcm import CKFCM
from .closure import CLOSURE
from .dbscan import DBSCAN
from .fcm import FCM
from .gg import GG
from .gk import GK
from .graph import GRAPH
from .hfcm import HFCM
from .kfcm import KFCM
from .kmeans import KMEANS
from .medoids import MEDOIDS
from .noise import NOISE
from .pcm import PCM, PFCM
from .weighted import WEIGHTED

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        FCM,
        GG,
        WEIGHTED,
        PCM,
        PFCM,
        KFCM,
        HFCM,
        CKFCM,
        GRAPH,
        GK,
        NOISE,
        MEDOIDS,
        CLOSURE,
        KMEANS,
        DBSCAN,
        CANOPY,
    )
}
