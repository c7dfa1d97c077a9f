// Runs a job's script for chooser.cpp. Standard input is a socket that carries requests and replies, so nothing that
// the script or Java prints can mix with them.
//
// Numbers are 32 bits in the machine's byte order. A message or a text is its size and then its bytes, and a cell is
// a type byte and a text. A request starts with a byte:
//   0 compile: the script
//   1 start:   the time zone, then each column's name
//   2 choose:  each row, as a text that holds its cells
// A reply is 0 and, for choose, a cell for each row; or 1, then the row, line and column of a fault and its text.

import groovy.transform.CompileStatic
import java.lang.reflect.Method
import java.lang.reflect.Modifier
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.charset.StandardCharsets
import java.time.*
import java.time.format.DateTimeFormatter
import java.util.concurrent.SynchronousQueue
import org.codehaus.groovy.control.CompilerConfiguration
import org.codehaus.groovy.control.MultipleCompilationErrorsException
import org.codehaus.groovy.control.customizers.ImportCustomizer
import org.codehaus.groovy.syntax.SyntaxException

@CompileStatic
class Columns {
    final List<String> names = []
    private final Map<String, Integer> exact = new HashMap<String, Integer>()
    private final Map<String, Integer> similar = new TreeMap<String, Integer>(String.CASE_INSENSITIVE_ORDER)

    void add(String name) {
        exact.putIfAbsent(name, names.size())
        similar.putIfAbsent(name.trim(), names.size())
        names.add(name)
    }

    Integer indexOf(String name) {
        Integer index = exact.get(name)
        return index != null ? index : similar.get(name.trim())
    }
}

// A row converts only the cells that the script asks for. It owns its bytes, so the script may keep it.
@CompileStatic
class Row extends AbstractMap<String, Object> {
    private final Columns columns
    private final ByteBuffer cells

    Row(Columns columns, byte[] cells) {
        this.columns = columns
        this.cells = ByteBuffer.wrap(cells).order(ByteOrder.nativeOrder())
    }

    // Spares row.NAME the search for a property of that name.
    Object getProperty(String name) { get(name) }

    boolean containsKey(Object name) { columns.indexOf(String.valueOf(name)) != null }

    Object get(Object name) {
        Integer index = columns.indexOf(String.valueOf(name))
        if (index == null) return null
        int at = 0
        for (int left = index.intValue(); left > 0; left--) at += 5 + cells.getInt(at + 1)
        int type = cells.get(at)
        if (type == 0) return null
        String text = new String(cells.array(), at + 5, cells.getInt(at + 1), StandardCharsets.UTF_8)
        return type <= 2 ? text : typed(type, text)
    }

    Set<Map.Entry<String, Object>> entrySet() {
        Map<String, Object> all = new LinkedHashMap<String, Object>()
        for (String name : columns.names) all.put(name, get(name))
        return all.entrySet()
    }

    private static Object typed(int type, String text) {
        if (type == 3) return text.length() <= 18 ? (Object) Long.valueOf(text) : longIfItFits(new BigInteger(text))
        if (type == 4) return new BigDecimal(text)
        if (type == 5) return Double.valueOf(text)
        if (type == 6) return Boolean.valueOf(text)
        if (type == 7) return LocalDate.parse(text)
        if (type == 8) return LocalTime.parse(text)
        if (type == 9) return LocalDateTime.parse(text.replace(' ', 'T'))
        if (type == 10) return OffsetDateTime.parse(text.replace(' ', 'T'))
        return text.decodeHex()
    }

    private static Object longIfItFits(BigInteger number) {
        if (number.bitLength() < 64) return Long.valueOf(number.longValue())
        return number
    }
}

@CompileStatic
class Host {
    private static final String SCRIPT_FILE = 'JobScript.groovy'

    private final Columns columns = new Columns()
    private ByteBuffer reply = allocate(1 << 16)
    private Class chooserClass
    private Method method
    private Object chooser
    private int rowsDone

    void serve() {
        SynchronousQueue<ByteBuffer> requests = new SynchronousQueue<ByteBuffer>()
        // A thread of its own sees the socket close even while the script is stuck.
        Thread.startDaemon { Host.readUntilClosed(requests) }
        System.setIn(new ByteArrayInputStream(new byte[0]))
        OutputStream socket = new FileOutputStream(FileDescriptor.in)
        while (true) {
            answer(requests.take())
            socket.write(reply.putInt(0, reply.position() - 4).array(), 0, reply.position())
        }
    }

    static void readUntilClosed(SynchronousQueue<ByteBuffer> requests) {
        DataInputStream socket = new DataInputStream(new FileInputStream(FileDescriptor.in))
        try {
            while (true) requests.put(read(socket, read(socket, 4).getInt()))
        } finally {
            Runtime.getRuntime().halt(1)
        }
    }

    private void answer(ByteBuffer request) {
        int kind = request.get()
        rowsDone = 0
        startReply(0)
        try {
            if (kind == 0) compile(takeText(request))
            if (kind == 1) start(request)
            if (kind == 2) choose(request)
        } catch (MultipleCompilationErrorsException errors) {
            SyntaxException first = errors.errorCollector.getSyntaxError(0)
            if (first == null) fail(0, 0, errors.message.trim())
            else fail(first.line, first.startColumn, first.originalMessage.trim())
        } catch (Throwable thrown) {
            failWith(thrown)
        }
    }

    private void compile(String source) {
        CompilerConfiguration configuration = new CompilerConfiguration()
        configuration.addCompilationCustomizers(new ImportCustomizer().addStarImports('java.time'))
        GroovyClassLoader loader = new GroovyClassLoader(GroovyObject.classLoader, configuration)
        loader.parseClass(source, SCRIPT_FILE)
        for (Class candidate : loader.loadedClasses) {
            Method found = chooserMethod(candidate)
            // Loose methods win over a class, and a class over the one that it extends.
            if (found == null || chooserClass != null && candidate.isAssignableFrom(chooserClass)) continue
            if (chooserClass != null && Script.isAssignableFrom(chooserClass)) break
            if (chooserClass != null && !Script.isAssignableFrom(candidate) && !chooserClass.isAssignableFrom(candidate)) {
                fail(0, 0, 'two classes have a method chooseMultiFileId(row); keep one')
                return
            }
            chooserClass = candidate
            method = found
        }
        if (method == null) fail(0, 0, 'it has no method chooseMultiFileId(row); define one that returns the name')
    }

    private static Method chooserMethod(Class candidate) {
        if (Modifier.isAbstract(candidate.modifiers)) return null
        for (Method found : candidate.methods) {
            if (found.name == 'chooseMultiFileId' && found.parameterCount == 1) return found
        }
        return null
    }

    private void start(ByteBuffer request) {
        String zone = takeText(request)
        // The machine's own zone may come without a name, and is then Java's default already.
        if (ZoneId.availableZoneIds.contains(zone)) TimeZone.setDefault(TimeZone.getTimeZone(zone))
        while (request.hasRemaining()) columns.add(takeText(request))
        chooser = chooserClass.getDeclaredConstructor().newInstance()
        if (chooser instanceof Script) ((Script) chooser).run()
    }

    private void choose(ByteBuffer request) {
        for (; request.hasRemaining(); rowsDone++) {
            Object name = method.invoke(chooser, new Row(columns, takeBytes(request)))
            reply.put((byte) (name == null ? 0 : 2))
            putText(name == null ? '' : name instanceof BigDecimal ? ((BigDecimal) name).toPlainString() : name.toString())
        }
    }

    private void failWith(Throwable thrown) {
        boolean wrapped = thrown instanceof ReflectiveOperationException || thrown instanceof ExceptionInInitializerError
        Throwable cause = wrapped && thrown.cause != null ? thrown.cause : thrown
        for (StackTraceElement frame : cause.stackTrace) {
            if (frame.fileName == SCRIPT_FILE && frame.lineNumber > 0) {
                fail(frame.lineNumber, 0, cause.toString())
                return
            }
        }
        fail(0, 0, cause.toString())
    }

    private void fail(int line, int column, String problem) {
        startReply(1)
        reply.putInt(rowsDone).putInt(Math.max(line, 0)).putInt(Math.max(column, 0))
        putText(problem)
    }

    private void startReply(int status) {
        reply.clear()
        reply.putInt(0).put((byte) status)
    }

    // Leaves room for the next cell's type.
    private void putText(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8)
        if (reply.remaining() < bytes.length + 5) {
            reply = allocate(2 * reply.capacity() + bytes.length).put(reply.array(), 0, reply.position())
        }
        reply.putInt(bytes.length).put(bytes)
    }

    private static ByteBuffer allocate(int size) { ByteBuffer.allocate(size).order(ByteOrder.nativeOrder()) }

    private static ByteBuffer read(DataInputStream from, int size) {
        ByteBuffer bytes = allocate(size)
        from.readFully(bytes.array())
        return bytes
    }

    private static byte[] takeBytes(ByteBuffer from) {
        byte[] bytes = new byte[from.getInt()]
        from.get(bytes)
        return bytes
    }

    private static String takeText(ByteBuffer from) { new String(takeBytes(from), StandardCharsets.UTF_8) }
}

// Groovy users expect date.format('yyyy-MM'), which Groovy 2.4 has only for java.util.Date.
Map<String, DateTimeFormatter> formatters = [:].withDefault { DateTimeFormatter.ofPattern(it, Locale.ENGLISH) }
for (type in [LocalDate, LocalTime, LocalDateTime, OffsetDateTime]) {
    type.metaClass.format = { String pattern -> formatters[pattern].format(delegate) }
}
new Host().serve()
