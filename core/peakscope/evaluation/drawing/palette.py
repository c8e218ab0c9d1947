"""Colours that read on light and dark backgrounds, with any kind of colour vision."""

ACCENT = "#3b82d0"
MUTED = "#969ba5"

# Okabe and Ito's six chromatic colours, then each time the mid-tone farthest in OKLab from all
# before it, under normal vision and simulated protanopia, deuteranopia and tritanopia.
_CLUSTERS = """
#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #904860 #a8cc9c #246c00 #9c60e4
#c03c9c #b43000 #fc84f0 #24d8e4 #00c054 #fc7878 #6cd854 #c078fc #783cc0 #3c8430
#e4b4d8 #6c90d8 #a8606c #6c9c30 #84b490 #fcb478 #a82484 #c09ccc #cc54c0 #606090
#f05478 #cc3c48 #b47854 #c09054 #e49ca8 #8478b4 #a848c0 #d8c000 #00a8c0 #1878f0
#e46cd8 #b4c0fc #00ccb4 #b4b46c #786030 #006c6c #4854d8 #6c6ccc #f06c0c #d84890
"""
CLUSTERS = tuple(_CLUSTERS.split())
WRONG = CLUSTERS[5]

# Viridis without its ends, which vanish on a dark and on a light page.
_RAMP = """
#46327e #423f85 #3e4c8a #39588c #33638d #2e6e8e #2a788e #26828e #228c8d #1f968b #1fa187
#25ab82 #31b57b #44bf70 #5ac864 #75d054 #93d741 #b2dd2d #d2e21b
"""
RAMP = tuple(_RAMP.split())


def colour_of(slot: int) -> str:
    return MUTED if slot < 0 else CLUSTERS[slot % len(CLUSTERS)]
