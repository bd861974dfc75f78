package org.psd4j.zoo.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.psd4j.zoo.data.TableStream.BadRowException;
import org.psd4j.zoo.data.TableStream.Row;

class TableStreamTest {
    private final List<String> warnings = new ArrayList<>();

    private TableStream open(InputStream in, String group, String... ids) throws IOException {
        Request request = new Request(
                StandardCharsets.UTF_8,
                null,
                null,
                List.of(ids),
                List.of(),
                Missing.REFUSE,
                List.of(),
                null,
                null,
                warnings::add);
        return TableStream.open(in, request, group);
    }

    private static InputStream lines(String text) {
        return new ByteArrayInputStream(text.replace('|', '\n').getBytes(StandardCharsets.UTF_8));
    }

    private static List<Row> all(TableStream stream) throws IOException {
        List<Row> rows = new ArrayList<>();
        for (Row row = stream.next(); row != null; row = stream.next()) {
            rows.add(row);
        }
        return rows;
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,b|1.5,2|", "\uFEFFa;b\r|kg;m\r|\r|1,5;2\r", "1.5\t2|", "sep=;|a;b|1,5;2;|"})
    void aRowIsGivenWithoutWaitingForTheNext(String text) throws IOException {
        InputStream notYetWritten = new InputStream() {
            @Override
            public int read() {
                throw new AssertionError("The stream was read beyond the row.");
            }
        };
        assertThat(open(new SequenceInputStream(lines(text), notYetWritten), null)
                        .next()
                        .values())
                .containsExactly(1.5, 2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {
                "3,off=line 3, column 2 (b): \"off\" is not a number",
                "3,=line 3, column 2 (b): the value is missing",
                "3=line 3 has 1 columns",
                "\"3,4=line 3: a quote",
                "\"1,234\",4=could have a decimal comma or a thousands separator"
            })
    void aBadRowIsNamedAndTheNextIsRead(String bad, String message) throws IOException {
        TableStream stream = open(lines("a,b|1,2|" + bad + "|5,6"), null);
        stream.next();
        assertThatThrownBy(stream::next).isInstanceOf(BadRowException.class).hasMessageContaining(message);
        assertThat(stream.next().values()).containsExactly(5, 6);
        assertThat(stream.next()).isNull();
    }

    @Test
    void eachGroupHasItsOwnGaps() throws IOException {
        List<Row> rows = all(open(
                lines("m,time,a|7,23:58,1|8,10:00,1|7.0,23:59,1|8,11:00,1|7,00:00,1|8,12:00,1|7,00:30,1"),
                "m",
                "m",
                "time"));
        assertThat(rows).extracting(Row::group).containsExactly("7", "8", "7", "8", "7", "8", "7");

        assertThat(warnings).singleElement().asString().contains("line 8: there is a gap", "from 00:00 to 00:30");
    }

    @ParameterizedTest
    @CsvSource({
        "01/02/2024|02/02/2024|03/02/2024, the day or the month first",
        "1|1|1, a time is repeated",
        "14.03.2024|13.03.2024|12.03.2024, the time goes back",
        "noon|dusk|dawn, was not understood"
    })
    void aLastingFaultOfTheClockIsNamedOnce(String times, String message) throws IOException {
        assertThat(all(open(lines("a,time|1," + times.replace("|", "|1,")), null, "time")))
                .hasSize(3);
        assertThat(warnings).singleElement().asString().contains(message);
    }
}
