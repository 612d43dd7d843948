"""Choosing among the business tables and the generated ones."""

from tests.benchmarks.common import indexed_tables
from tests.benchmarks.scale_tables import table_file


def add_business_option(options):
    options.add_argument("--business", nargs="*", metavar="NAME", help="these business tables, not all")
    return options


def business_tables(arguments):
    tables = indexed_tables(arguments.data, "business")
    return {
        name: tables[name].path for name in (tables if arguments.business is None else arguments.business)
    }


def generated_tables(arguments, scratch):
    return {name: table_file(name, arguments.keep or scratch) for name in arguments.tables}


def chosen_tables(arguments, scratch):
    return business_tables(arguments) | generated_tables(arguments, scratch)
