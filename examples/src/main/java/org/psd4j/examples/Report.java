package org.psd4j.examples;

/** The report of the quickstart or an experiment. It is the jobs' report, under the name that these return it by. */
public final class Report extends org.psd4j.zoo.job.Report {

    @Override
    public Report text(String format, Object... arguments) {
        super.text(format, arguments);
        return this;
    }

    @Override
    public Table table(String... headings) {
        return add(new Table(headings));
    }

    @Override
    public Report value(String key, Object value) {
        super.value(key, value);
        return this;
    }

    /** Rows under headings. */
    public static final class Table extends org.psd4j.zoo.job.Report.Table {
        private Table(String[] headings) {
            super(headings);
        }

        @Override
        public Table row(Object... cells) {
            super.row(cells);
            return this;
        }
    }
}
