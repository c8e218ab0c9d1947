"""SMMP (Guan, Li, He, Zhu, Chen & Si, IEEE TPAMI, 2022)."""
