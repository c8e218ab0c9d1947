"""The course, in order. After a change, run `python -m docs.make_lesson_pictures`."""

from pages.parts.shell.course.lesson import (
    Example,
    Lesson,
    Task,
    all_of,
    cluster_mostly,
    clusters,
    left_automatic,
    purity_of,
    score_of,
    ticked,
)

_FULL_RINGS = "sample=rings&graph=full&n_clusters=3"
_TWO_LABELS = "sample=moons&graph=full&sigma=0.12&labels_per_class=1"

_FAMILIAR = (
    Lesson(
        "kmeans",
        "k-means",
        "k-means places a number of centres, and each point joins the nearest. You must tell it "
        "how many.",
        Task(
            "Drag Clusters until every group has a colour of its own.",
            all_of(clusters(6), score_of(0.9)),
            "n_clusters=6",
            "Round groups of similar size suit k-means.",
        ),
        (Example("Three centres", "kmeans", "sample=peaks&n_clusters=3"),),
    ),
    Lesson(
        "kmeans-fails",
        "Where k-means fails",
        "The border between two centres is a straight line, so k-means cuts across curved groups.",
        Task(
            "Raise Clusters until hardly any colour lies on both moons.",
            purity_of(0.98),
            "n_clusters=6",
            "It takes many round pieces to cover two curves.",
        ),
        (
            Example("Moons", "kmeans", "sample=moons&n_clusters=2"),
            Example("Rings", "kmeans", "sample=rings&n_clusters=3"),
        ),
    ),
    Lesson(
        "dbscan",
        "DBSCAN follows any shape",
        "DBSCAN links crowded points within a radius, and leaves the rest grey, as noise. Too "
        "small a radius gives crumbs; too large joins everything.",
        Task(
            "Find a radius that gives the three rings.",
            score_of(0.99),
            "eps=0.4",
            "It bridges the gaps along a ring, not those between rings.",
        ),
        (
            Example("Too small", "dbscan", "sample=rings&eps=0.13"),
            Example("Too large", "dbscan", "sample=rings&eps=0.9"),
        ),
    ),
    Lesson(
        "dbscan-fails",
        "Where DBSCAN fails",
        "One radius must fit everywhere. A few stray points chain groups together, and groups "
        "that overlap are not parted.",
        Task(
            "Find a radius that keeps the six groups apart: an ARI of 0.9.",
            score_of(0.9),
            "eps=0.365",
            "Only a narrow range works, and it leaves some noise.",
        ),
        (
            Example("Chained", "dbscan", "sample=peaks&eps=0.65"),
            Example("Overlapping", "dbscan", "sample=overlapping&eps=0.25"),
        ),
    ),
)
_PEAKS = (
    Lesson(
        "decision-graph",
        "Reading a decision graph",
        "Density peaks looks for centres: points that are dense, and far from anything denser. "
        "Ask for more than stand out, and a real cluster is cut up.",
        Task(
            "Lower Clusters until only the centres that stand out are left.",
            all_of(clusters(6), score_of(0.95)),
            "n_clusters=6",
            "The graph told the count, with no labels.",
        ),
        (
            Example("Too many", "dp", "sample=peaks&n_clusters=10"),
            Example("Step by step", "dp", "sample=peaks&n_clusters=10&view=steps"),
        ),
    ),
    Lesson(
        "halo",
        "The halo",
        "Density peaks parts groups that overlap, but the points between them are anyone's guess."
        " The halo sets those aside and leaves the cores.",
        Task(
            "Ask for three clusters, then tick Halo.",
            all_of(clusters(3), ticked("halo")),
            "n_clusters=3&halo=true",
            "The cores have fewer mistakes, but most points are set aside.",
        ),
        (Example("Two clusters", "dp", "sample=overlapping&n_clusters=2"),),
    ),
    Lesson(
        "rings",
        "A ring has no peak",
        "Density peaks gives each cluster one peak, so it slices rings. SMMP merges many peaks "
        "into one cluster, if each point looks at enough neighbours.",
        Task(
            "Find a k that separates the rings.",
            score_of(0.99),
            "k=25",
            "A wide range of k works, and SMMP found the count.",
        ),
        (
            Example("SMMP, small k", "smmp", "sample=rings&k=7"),
            Example("Density peaks fails", "dp", "sample=rings&n_clusters=3"),
        ),
    ),
)
_GRAPHS = (
    Lesson(
        "width",
        "How far an edge reaches",
        "Spectral clustering cuts a graph where it is weakest. Too wide an edge joins everything,"
        " and the cuts are straight; too narrow, and the graph crumbles.",
        Task(
            "Find a width σ that gives the three rings.",
            score_of(0.99),
            "sigma=0.1",
            "Edges now reach along a ring, but hardly across.",
        ),
        (
            Example("Too wide", "spectral", f"{_FULL_RINGS}&sigma=1.5"),
            Example("Too narrow", "spectral", f"{_FULL_RINGS}&sigma=0.005"),
        ),
    ),
    Lesson(
        "eigenvalues",
        "Eigenvalues count clusters",
        "Each loose part of the graph gives an eigenvalue near zero. The gap after them tells the"
        " count.",
        Task(
            "Count the eigenvalues at zero, and set Clusters to that.",
            all_of(clusters(3), score_of(0.99)),
            "n_clusters=3",
            "One for each arm of the spiral.",
        ),
        (
            Example("The eigenvalues", "spectral", "sample=spirals&n_clusters=6&view=steps&step=2"),
            Example("The clusters", "spectral", "sample=spirals&n_clusters=6"),
        ),
    ),
    Lesson(
        "crossing",
        "When neighbours mislead",
        "Graph methods trust that near points belong together. Where two lines cross that is "
        "false, and no number of neighbours mends it.",
        Task(
            "Settle for less: make each arm a cluster of its own.",
            all_of(clusters(4), purity_of(0.85)),
            "n_clusters=4",
            "The graph knows the arms, but not which continues which.",
        ),
        (
            Example("The result", "spectral", "sample=crossing&n_clusters=2"),
            Example("Its mistakes", "spectral", "sample=crossing&n_clusters=2&colour=mistakes"),
        ),
    ),
)
_FEW_LABELS = (
    Lesson(
        "spread",
        "Two labels are enough",
        "LGC spreads the given labels, the diamonds, along the graph. With little spread, a point"
        " follows the nearest label, even across a gap.",
        Task(
            "Raise the spread α until the accuracy is 0.99.",
            score_of(0.99),
            "alpha=0.995",
            "Near 1, labels travel along the whole cluster.",
        ),
        (Example("Little spread", "lgc", f"{_TWO_LABELS}&alpha=0.1"),),
    ),
    Lesson(
        "cosine",
        "What counts as near",
        "Here the class is a direction. By straight-line distance, neighbours stay within a "
        "clump, so labels never reach the rest of their ray.",
        Task(
            "Choose a distance with which every label fills its ray.",
            score_of(0.99),
            "metric=cosine",
            "Cosine compares directions alone.",
        ),
        (Example("Euclidean", "lgc", "sample=rays&labels_per_class=1"),),
    ),
    Lesson(
        "bags",
        "How far apart are two bags?",
        "SMDP classifies bags of points. A bag's label may rest on a few of them, so comparing "
        "the bags' means is little better than a guess.",
        Task(
            "Choose a bag distance that gets 90% right.",
            score_of(90),
            "distance=average",
            "It looks at every point, so the telling ones count.",
        ),
        (Example("Between means", "smdp", "sample=point_bags&distance=virtual"),),
    ),
)
_REAL = (
    Lesson(
        "digits",
        "From a blur to ten islands",
        "These are 1,500 real handwritten digits of 64 pixels each. In so many dimensions density"
        " says little: only the zeros stand apart. An embedding keeps neighbours together and"
        " pulls groups apart.",
        Task(
            "Work on the Embedding, show it, and ask for one cluster a digit.",
            all_of(clusters(10), score_of(0.75)),
            "space=embedding&show=embedding&n_clusters=10",
            "Most islands are one digit. Colour by True label to check.",
        ),
        (Example("A blur", "dp", "sample=digits&space=features&show=pca"),),
    ),
    Lesson(
        "noise",
        "Noise that looks clustered",
        "These rows are random numbers. Yet the map has clumps, and a method that is asked for "
        "six clusters gives six. Read the verdict under the picture.",
        Task(
            "Set Clusters to auto. How many does the method itself find?",
            all_of(left_automatic("n_clusters"), clusters(1)),
            "n_clusters=auto",
            "One. Colours on a map are no proof of groups.",
        ),
        (
            Example("Six, on request", "dp", "sample=noise&n_clusters=6"),
            Example("The same by PCA", "dp", "sample=noise&n_clusters=6&show=pca"),
        ),
    ),
    Lesson(
        "customers",
        "A table of customers",
        "A table has a row for each of 800 made-up customers. Whether they left is kept from the "
        "method; the Clusters tab says what sets each segment apart.",
        Task(
            "Raise Clusters until most customers of one segment have left.",
            cluster_mostly("churned", "yes"),
            "n_clusters=4",
            "They order rarely, and at a discount. Now try your own file.",
        ),
        (Example("Two segments", "kmeans", "sample=customers&n_clusters=2"),),
    ),
)

CHAPTERS = {
    "From k-means to DBSCAN": _FAMILIAR,
    "Peaks of density": _PEAKS,
    "Cutting a graph": _GRAPHS,
    "Learning from labels": _FEW_LABELS,
    "Real data": _REAL,
}
LESSONS = tuple(lesson for chapter in CHAPTERS.values() for lesson in chapter)
