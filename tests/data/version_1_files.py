"""Files that today's rules read otherwise than version 1 did, each with the choices asked for."""

import io

import numpy as np
import pandas as pd
import scipy.sparse
import xlsxwriter

A = [1.5, 2.25, 3.0, 4.5, 2.0, 3.75, 1.0, 5.5, 2.5, 3.25, 4.0, 1.25]
B = [310, 120, 560, 480, 150, 270, 990, 205, 330, 410, 125, 640]


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def merged():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["dose", "a", "b"])
        sheet.write_column(1, 1, A)
        sheet.write_column(1, 2, B)
        for top, dose in ((1, 2.5), (5, 7.5), (9, 20.5)):
            sheet.merge_range(top, 0, top + 3, 0, "")
            sheet.write(top, 0, dose)
    return out.getvalue()


def sparse():
    out = io.BytesIO()
    scipy.sparse.save_npz(out, scipy.sparse.csr_array(np.c_[A, B, np.eye(12)[3]]))
    return out.getvalue()


ROWS = [f"s{i},{a},{b}" for i, (a, b) in enumerate(zip(A, B, strict=True))]
TYPED = csv(
    a=A,
    zip=["01067", "10115", "80331"] * 4,
    year=[2019, 2020] * 6,
    paid=[True, False, False] * 4,
    member=["yes", "no"] * 6,
    region=["EU", "NA", "AS", "EU"] * 3,
    version=["1.1", "1.10", "1.2"] * 4,
    b=B,
)
ARFF = "@relation r\n@attribute zip {10001,60601}\n@attribute a real\n@data\n"
FILES = {
    "typed.csv": (TYPED, {}),
    "one_hot.csv": (TYPED, {"one_hot": True, "scaling": "minmax"}),
    "sentinel.csv": (csv(a=[-999, *A[1:-1], -999], b=B), {}),
    "limit.csv": (csv(a=["<0.5", *A[1:]], b=B), {"fill": "mean"}),
    "totals.csv": ("\n".join(["n,a,b", *ROWS[:6], "Subtotal,17,1890", *ROWS[6:]]).encode(), {}),
    "hash.csv": ("\n".join(["n,a,b", *ROWS[:6], "# 4 Main,2,30", *ROWS[6:]]).encode(), {}),
    "numbered.csv": ("\n".join(["1,2,3", *ROWS]).encode(), {}),
    "geo.txt": ("\n".join(["!Sample_title,p,q", "ID_REF,u,v", *ROWS]).encode(), {}),
    "nominal.arff": ((ARFF + "".join(f"10001,{a}\n60601,{a}\n" for a in A)).encode(), {}),
    "merged.xlsx": (merged(), {"label": "none"}),
    "vectors.parquet": (pd.DataFrame({"v": list(np.c_[A, B]), "c": A}).to_parquet(), {}),
    "sparse.npz": (sparse(), {"label": "none"}),
    "bags.csv": (csv(bag=[1, 1, 2, 2, 3, 3] * 2, a=A, label=["x", "y", "y"] * 4), {}),
}
