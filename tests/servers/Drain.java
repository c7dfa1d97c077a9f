import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.jms.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/** For each line of its input, empties the queue of that name and prints its messages as one line of JSON. */
public class Drain {
  public static void main(String[] arguments) throws Exception {
    Connection connection = new ActiveMQConnectionFactory(arguments[0]).createConnection(arguments[1], arguments[2]);
    connection.start();
    Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
      javax.jms.Queue queue = session.createQueue(input.nextLine());
      // A last message of its own shows where the queue ends.
      session.createProducer(queue).send(session.createMapMessage());
      MessageConsumer consumer = session.createConsumer(queue);
      List<Map<String, Object>> messages = new ArrayList<>();
      for (Message message; !((message = consumer.receive()) instanceof MapMessage); ) {
        Map<String, Object> fields = new HashMap<>();
        fields.put("text", ((TextMessage) message).getText());
        fields.put("persistent", message.getJMSDeliveryMode() == DeliveryMode.PERSISTENT);
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
          String name = (String) names.nextElement();
          fields.put(name, message.getObjectProperty(name));
        }
        messages.add(fields);
      }
      consumer.close();
      String json = new com.fasterxml.jackson.databind.ObjectMapper().writeValueAsString(messages) + "\n";
      System.out.write(json.getBytes(StandardCharsets.UTF_8));
      System.out.flush();
    }
    connection.close();
  }
}
