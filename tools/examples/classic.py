"""The two examples of real data, Iris and Wine, as scikit-learn ships them."""

from sklearn.datasets import load_iris, load_wine

from .workbook import SheetColumn, write


def iris() -> None:
    data = load_iris()
    columns = [
        SheetColumn(name.capitalize(), values.tolist(), "0.0")
        for name, values in zip(data.feature_names, data.data.T, strict=True)
    ]
    about = [
        "Iris flowers: four measurements of 150 flowers from three species.",
        "Fisher, R. A. (1936). The use of multiple measurements in taxonomic problems. Annals of "
        "Eugenics 7, 179–188. As shipped with scikit-learn.",
    ]
    species = SheetColumn("Species", data.target_names[data.target].tolist())
    write("iris", "Iris", about, [*columns, species])


def wine() -> None:
    data = load_wine()
    names = [name.replace("_", " ").capitalize() for name in data.feature_names]
    columns = [
        SheetColumn(name.replace("Od280/od", "OD280/OD"), values.tolist())
        for name, values in zip(names, data.data.T, strict=True)
    ]
    about = [
        "Wines: 13 chemical measurements of 178 Italian wines from three cultivars.",
        "Forina, M. et al., PARVUS, Institute of Pharmaceutical and Food Analysis and "
        "Technologies, Genoa. UCI Machine Learning Repository, CC BY 4.0. As shipped with "
        "scikit-learn; units are not given there.",
    ]
    classes = SheetColumn("Class", [f"Cultivar {number + 1}" for number in data.target])
    write("wine", "Wine", about, [*columns, classes])
