"""Write the workbooks in resources/examples: `python -m tools.make_examples`."""

from tools.examples import classic, jobs, waters


def main() -> None:
    classic.iris()
    classic.wine()
    waters.groundwater()
    waters.monitoring()
    jobs.field_survey()
    jobs.time_course()
    jobs.customers()
    jobs.regions()


if __name__ == "__main__":
    main()
