"""ActiveMQ, which is sent STOMP and read through JMS. The user is `acme`."""

import json
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.servers.certificates import make_certificate
from tests.servers.process import HOST, free_port, listening, run, server_folder, serving

PASSWORD = "broker-S3cret"
HOME = "/usr/share/activemq"
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
CONFIGURATION = """<beans xmlns="http://www.springframework.org/schema/beans"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://www.springframework.org/schema/beans
    http://www.springframework.org/schema/beans/spring-beans-2.0.xsd
    http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" brokerName="test" useJmx="false" persistent="false">
    <plugins><simpleAuthenticationPlugin><users>
      <authenticationUser username="acme" password="{password}" groups="users"/>
    </users></simpleAuthenticationPlugin></plugins>
    <transportConnectors>
      <transportConnector uri="tcp://{host}:{jms}"/>
      <transportConnector uri="stomp://{host}:{stomp}"/>
      <transportConnector uri="stomp+ssl://{host}:{tls}"/>
    </transportConnectors>
  </broker>
</beans>"""


@dataclass
class ActiveMq:
    port: int
    tls_port: int
    certificate: Path
    consumer: subprocess.Popen

    def drain(self, queue):
        """Each message's text, whether it is persistent, and its properties."""
        print(queue, file=self.consumer.stdin, flush=True)
        return json.loads(self.consumer.stdout.readline())


@contextmanager
def running_activemq():
    with server_folder(None) as folder:
        jms, stomp, tls = free_port(), free_port(), free_port()
        configuration = CONFIGURATION.format(host=HOST, jms=jms, stomp=stomp, tls=tls, password=PASSWORD)
        (folder / "broker.xml").write_text(configuration)
        certificate, keys = make_certificate(folder), folder / "keys.p12"
        run(["openssl", "pkcs12", "-export", "-in", certificate, "-out", keys, "-passout", f"pass:{PASSWORD}"])
        broker = [*JAVA, f"-Djavax.net.ssl.keyStore={keys}", f"-Djavax.net.ssl.keyStorePassword={PASSWORD}"]
        broker += [f"-Dactivemq.home={HOME}", f"-Dactivemq.base={folder}", "-jar", f"{HOME}/bin/activemq.jar"]
        broker += ["start", f"xbean:file:{folder}/broker.xml"]
        drain = [*JAVA, "-cp", f"{HOME}/lib/*", Path(__file__).with_name("Drain.java")]
        drain += [f"tcp://{HOST}:{jms}", "acme", PASSWORD]
        with serving(broker, folder, None, lambda: listening(tls), signal.SIGKILL):
            with subprocess.Popen(drain, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as consumer:
                yield ActiveMq(stomp, tls, certificate, consumer)
